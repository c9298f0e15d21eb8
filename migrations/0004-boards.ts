import { statements } from "./statements.ts";

export const boards = statements([
  "create index goals_in_graph_order on goals (ended_at desc, created_at desc, id)",
  "create index goals_of_repository_in_graph_order on goals (repository_id, ended_at desc, created_at desc, id)",
  "create index capability_gaps_by_reporter on capability_gaps (goal_id)",
]);
