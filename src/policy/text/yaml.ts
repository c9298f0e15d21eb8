import {
  type Alias,
  CST,
  type Document,
  type ErrorCode,
  isNode,
  isScalar,
  Lexer,
  type Node,
  Parser,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { lineAt } from "./spans.ts";

export type Problem = { offset: number; text: string };

const MAX_PROBLEMS = 10;
export const MAX_ALIASES = 100;
export const MAX_NESTING = 64;
export const QUOTE_IT = "put the value in quotes";

/** The parser's own messages quote the file, so they are never passed on. */
const SYNTAX_CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "a tab is used to indent; use spaces",
  MULTIPLE_DOCS: "a second document begins here; the file must hold one",
  BAD_INDENT: "the indentation is wrong, or a bracket is not closed",
  MISSING_CHAR: "a closing quote or bracket, a comma or a colon is missing",
  BLOCK_AS_IMPLICIT_KEY: `the indentation is wrong, or a value contains a colon; if so, ${QUOTE_IT}`,
  MULTILINE_IMPLICIT_KEY: "a key lacks its colon, or the space after it",
  BAD_DQ_ESCAPE: "a backslash in double quotes starts an escape; use single quotes",
  TAG_RESOLVE_FAILED: `a value that begins with an exclamation mark is read as a tag; ${QUOTE_IT}`,
};

/** Parses YAML as people save it, has `interpret` make sense of it, and gives each problem its line. */
export function readYaml<Value>(
  text: string,
  schema: "core" | "failsafe",
  interpret: (document: Document) => { value: Value } | Problem[],
): { value: Value } | { problems: string[] } {
  // No-break spaces come with a snippet copied from a web page.
  const source = text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ");
  const read = (): ReturnType<typeof interpret> => {
    const excess = excessStructure(source);
    if (excess) return [excess];
    const document = parseDocument(source, { schema, uniqueKeys: false, prettyErrors: false, logLevel: "error" });
    const unreadable = syntaxProblem(document, source);
    return unreadable ? [unreadable] : interpret(document);
  };
  const outcome = read();
  if (!Array.isArray(outcome)) return outcome;
  const first = outcome.sort((a, b) => a.offset - b.offset).slice(0, MAX_PROBLEMS);
  return { problems: first.map(({ offset, text }) => `Line ${lineAt(source, offset)}: ${text}`) };
}

/**
 * Ask before parsing. The library recurses until the stack is full and catches that, but if V8 has to compile a
 * regular expression just then, it aborts the process.
 */
export function excessStructure(source: string, mostTokens = Number.POSITIVE_INFINITY): Problem | undefined {
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(source)) {
    if (++tokens > mostTokens) return { offset: parser.offset, text: `there are more than ${mostTokens} tokens` };
    Array.from(parser.next(lexeme));
    if (parser.stack.filter(CST.isCollection).length > MAX_NESTING)
      return { offset: parser.offset - 1, text: `the nesting is too deep; the limit is ${MAX_NESTING} levels` };
  }
  return undefined;
}

export function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

function syntaxProblem(document: Document, source: string): Problem | undefined {
  if (source.includes("\0"))
    return { offset: source.indexOf("\0"), text: "there is a NUL character; save the file as UTF-8" };
  const fence = source.search(/^```/m);
  if (fence >= 0) return { offset: fence, text: "this is a Markdown code fence; remove it" };
  // Later syntax errors are mostly echoes of the first.
  const error = document.errors.find((each) => !isUnquotedHandle(each, source)) ?? document.warnings[0];
  if (error) {
    const text = SYNTAX_CAUSES[error.code] ?? `this is not valid YAML; check the indentation, or ${QUOTE_IT}`;
    return { offset: error.pos[0], text };
  }
  const excess = excessAlias(document);
  return excess && { offset: offsetOf(excess), text: `too many aliases; here they expand to more than ${MAX_ALIASES}` };
}

/** YAML reserves a leading `@`, but people write `@name`, and the parser reads it as they mean it. */
function isUnquotedHandle({ code, pos }: YAMLError, source: string): boolean {
  return code === "BAD_SCALAR_START" && source[pos[0]] === "@";
}

/** The alias at which the limit is passed, counting those that each one brings with it. */
export function excessAlias(document: Document): Alias | undefined {
  const anchors = new Map<string, Node>();
  const brought = new Map<unknown, number>();
  let expanded = 0;
  let excess: Alias | undefined;
  visit(document, {
    Value: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
    Alias(_, alias, ancestors): symbol | undefined {
      const target = anchors.get(alias.source);
      const count = target && ancestors.includes(target) ? Number.POSITIVE_INFINITY : 1 + (brought.get(target) ?? 0);
      for (const ancestor of ancestors) brought.set(ancestor, (brought.get(ancestor) ?? 0) + count);
      expanded += count;
      if (expanded > MAX_ALIASES) excess = alias;
      return excess && visit.BREAK;
    },
  });
  return excess;
}

export function repeatsKey(document: Document): boolean {
  let repeats = false;
  visit(document, {
    Map(_, { items }) {
      repeats ||= new Set(items.map(({ key }) => (isScalar(key) ? key.value : key))).size < items.length;
    },
  });
  return repeats;
}

export function aliasesIn(node: Node | null): Alias[] {
  const aliases: Alias[] = [];
  visit(node, { Alias: (_, alias) => void aliases.push(alias) });
  return aliases;
}
