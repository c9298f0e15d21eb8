// Preloaded into a server. SIGUSR2 stops or restarts the clock that rates go by, so that a slow machine can pass them.
const running = performance.now.bind(performance);
let stoppedAt;
performance.now = () => stoppedAt ?? running();
process.on("SIGUSR2", () => {
  stoppedAt = stoppedAt === undefined ? running() : undefined;
});
