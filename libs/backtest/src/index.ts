export * from './backtest';
export { editsOf, type Edits } from './edits';
