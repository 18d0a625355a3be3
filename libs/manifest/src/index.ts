export { checkDocument } from './check-document';
export { checkDocuments } from './check-documents';
export { type Loaded, loadPaths } from './files/load-paths';
export { runbookSchema } from './schema';
export { STARTER_FILES } from './starter-files';
export { runbookWarnings, windowWarnings } from './warnings';
