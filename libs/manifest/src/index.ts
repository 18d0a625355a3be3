export { type Checked, checkDocument } from './check-document';
export { type CheckedDocuments, checkDocuments } from './check-documents';
export { type Loaded, loadPaths } from './files/load-paths';
export { runbookSchema } from './schema';
export { STARTER_FILES } from './starter-files';
export { runbookWarnings, windowWarnings } from './warnings';
