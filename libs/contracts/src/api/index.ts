// The shapes of the HTTP API. The build turns them into the JSON Schemas that check requests and fill the OpenAPI
// document, so their comments and `@` annotations are public.
export * from './access';
export * from './alerts';
export * from './apply';
export * from './feed';
export * from './monitors';
export * from './pages';
export * from './probers';
export * from './problems';
export * from './replay';
export * from './runners';
export * from './runs';
export * from './status';
