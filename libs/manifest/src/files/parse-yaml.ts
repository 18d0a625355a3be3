import { Composer, type CST, type Document, isScalar, Lexer, LineCounter, Parser } from 'yaml';
import { type Fault, LIMITS } from '#libs/contracts';
import { TOO_DEEP, TOO_LARGE } from '../check-document';
import type { Source } from '../check-documents';
import { PlainBody } from './plain-body';
import { adviceFor, INVALID, YamlFault } from './syntax';

const SYNTAX_FAULTS_PER_DOCUMENT = 20;
/** Each costs the parser a stack trace, and a text can have one for every character. */
const PARSER_ERRORS_PER_FILE = 10_000;

/** The documents of a YAML text, less the empty ones and those that cannot be parsed. */
export function parseYaml(text: string, file: string): { sources: Source[]; faults: Fault[] } {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(Math.min(offset, text.length - 1)).line;
  const sources: Source[] = [];
  const found: YamlFault[] = [];

  function collectingFaults(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof YamlFault)) throw error;
      found.push(error);
    }
  }

  function read({ contents, errors }: Document.Parsed): void {
    // Later errors mostly follow from the first.
    const [error] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
    if (error) throw new YamlFault(error.pos[0], adviceFor(error.code, lineAround(text, error.pos[0])));
    if (contents === null || (isScalar(contents) && contents.value === null)) return;
    const { value, offsets, faults } = new PlainBody(contents);
    found.push(...faults.slice(0, SYNTAX_FAULTS_PER_DOCUMENT));
    sources.push({ file, body: value, lineOf: (field) => lineAt(offsetOf(field, offsets)) });
  }

  collectingFaults(() => {
    // The parser's own search for repeated keys takes quadratic time.
    const composer = new Composer({ schema: 'core', merge: false, uniqueKeys: false });
    let errors = 0;
    for (const document of composer.compose(boundedTokens(text, lines), true, text.length)) {
      collectingFaults(() => read(document));
      if ((errors += document.errors.length) > PARSER_ERRORS_PER_FILE) break;
    }
  });
  const faults = found.map(({ offset, field, advice: [message, fix] }) => {
    return { file, line: lineAt(offset), field, message, fix };
  });
  return { sources, faults };
}

/** Parses, and stops as soon as the text passes a limit. */
function* boundedTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let documents = 0;
  let strays = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error' && ++strays > SYNTAX_FAULTS_PER_DOCUMENT) throw new YamlFault(token.offset, INVALID);
      if (token.type === 'document' && ++documents > LIMITS.documentsPerApply) {
        const message = `The file has more than ${LIMITS.documentsPerApply} documents.`;
        throw new YamlFault(token.offset, [message, 'Split it, and apply it in parts.']);
      }
      yield token;
    }
    const start = parser.stack[0]?.offset ?? parser.offset;
    if (parser.offset - start > LIMITS.documentBytes) throw new YamlFault(start, TOO_LARGE);
    // The stack also holds the document and the scalar that is being read.
    if (parser.stack.length > LIMITS.nesting + 2) throw new YamlFault(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function lineAround(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(text.lastIndexOf('\n', offset - 1) + 1, end === -1 ? undefined : end);
}

/** A field that is missing, or came through an alias, is found at the nearest field that holds it. */
function offsetOf(field: string, offsets: Map<string, number>): number {
  return offsets.get(field) ?? offsetOf(field.slice(0, Math.max(0, field.lastIndexOf('.'))), offsets);
}
