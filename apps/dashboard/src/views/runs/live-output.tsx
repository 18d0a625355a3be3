import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactElement } from 'react';
import type { RunOutput } from '#libs/contracts';
import { request } from '../../api/request';
import { Empty } from '../../ui/empty';
import { Card } from '../../ui/page';
import { appended } from './output-blocks';

const POLL_MS = 500;
const RETRY_MS = 2000;
const BLOCK_PX = 1000;
const NEAR_THE_END_PX = 40;

/** What a job prints is no event, so it is read on by its cursor until it has ended. */
function useOutput(route: string): { blocks: string[]; ended: boolean } {
  const [output, setOutput] = useState({ blocks: [] as string[], ended: false });
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const read = async (cursor?: string): Promise<void> => {
      if (signal.aborted) return;
      const stretch = await request<RunOutput>('GET', `${route}/output`, { query: { cursor }, signal }).catch(
        () => undefined,
      );
      if (!stretch) return void setTimeout(() => void read(cursor), RETRY_MS);
      const { text, more, ended } = stretch;
      if (text || ended) setOutput(({ blocks }) => ({ blocks: appended(blocks, text), ended }));
      if (!ended) setTimeout(() => void read(stretch.cursor), more ? 0 : POLL_MS);
    };
    void read();
    return () => leaving.abort();
  }, [route]);
  return output;
}

export function LiveOutput({ route }: { route: string }): ReactElement {
  const { blocks, ended } = useOutput(route);
  return (
    <Card title="Output">
      {blocks.length > 0 ? (
        <Log blocks={blocks} />
      ) : (
        <Empty title={ended ? 'It printed nothing.' : 'Nothing is printed yet.'} />
      )}
    </Card>
  );
}

/** It stays at its end until the reader scrolls up. */
function Log({ blocks }: { blocks: string[] }): ReactElement {
  const pane = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const list = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => pane.current,
    estimateSize: () => BLOCK_PX,
    overscan: 1,
  });
  const height = list.getTotalSize();
  useLayoutEffect(() => {
    if (following.current) pane.current?.scrollTo(0, height);
  }, [height]);
  const lastTop = useRef(0);
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX) following.current = true;
    else if (scrollTop < lastTop.current) following.current = false;
    lastTop.current = scrollTop;
  };
  // The browser's own jump is animated, and stops at the first block whose height was a guess.
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.key !== 'Home' && event.key !== 'End') return;
    event.preventDefault();
    following.current = event.key === 'End';
    event.currentTarget.scrollTo(0, following.current ? height : 0);
  };
  return (
    <div
      ref={pane}
      className="verbatim log mono"
      role="group"
      aria-label="Output"
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => onScroll(currentTarget)}
    >
      <div style={{ height }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <div key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
            {blocks[index]}
          </div>
        ))}
      </div>
    </div>
  );
}
