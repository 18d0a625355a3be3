export interface Page<Item> {
  items: Item[];
  /** Pass it as `cursor` for the next page. Null on the last one. */
  next_cursor: string | null;
}

export interface PageQuery {
  /**
   * @asType integer
   * @minimum 1
   * @maximum 1000
   * @default 100
   */
  limit?: number;
  /** @pattern ^[A-Za-z0-9_-]{1,128}$ */
  cursor?: string;
}
