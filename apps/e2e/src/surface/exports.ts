import ts from 'typescript';
import { ABSENT, add, type Listing } from './listing';

/** Lists what a declaration file exports: each name, each public member, and each parameter. */
export function listExports(listing: Listing, file: string): void {
  const options = { module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [], strict: true };
  const program = ts.createProgram([file], options);
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file) as ts.SourceFile) as ts.Symbol;
  // As it was written, since the checker's order within a union depends on what it met first.
  const valuesOf = (type: ts.TypeNode | undefined): string[] =>
    (type && ts.isUnionTypeNode(type) ? [...type.types] : [type]).map((one) =>
      (one?.getText() ?? 'unknown')
        .replace(/\/\*.*?\*\//gs, '')
        .replace(/\s+/g, ' ')
        .replaceAll(' | ', '|'),
    );

  const list = (name: string, node: ts.Declaration): void => {
    if (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) return;
    const { type, questionToken } = node as Partial<ts.PropertySignature>;
    add(listing, `export ${name}`, ...(type ? valuesOf(type) : []), ...(questionToken ? [ABSENT] : []));
    if (!ts.isFunctionLike(node)) return;
    for (const [index, { type, questionToken }] of node.parameters.entries())
      add(listing, `parameter ${name} ${index + 1}`, ...valuesOf(type), ...(questionToken ? [ABSENT] : []));
  };

  for (const exported of checker.getExportsOfModule(module)) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    for (const node of symbol.declarations ?? []) list(exported.name, node);
    // The fields of the API's own types are listed with their routes.
    const isOwn = (node: ts.Node): boolean => node.getSourceFile().fileName.includes('/libs/client/');
    if (!(symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface))) continue;
    for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties())
      for (const node of member.declarations?.filter(isOwn) ?? []) list(`${exported.name}.${member.name}`, node);
    for (const node of checker.getTypeOfSymbol(symbol).getConstructSignatures())
      if (node.declaration && isOwn(node.declaration)) list(`${exported.name}.constructor`, node.declaration);
  }
}
