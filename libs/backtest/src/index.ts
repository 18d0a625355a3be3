export * from './backtest';
export { editsOf, type Change, type Edits } from './edits';
