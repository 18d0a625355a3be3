/** The events that change an output. */
export const OUTPUT_EVENTS = ['output', 'insight', 'work_item', 'content_'];
