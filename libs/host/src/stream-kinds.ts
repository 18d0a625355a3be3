import type { StreamKind } from '#libs/contracts';
import { DEAD_LETTER_STREAMS } from '#libs/dead-letters';
import { HEALTH_STREAMS } from '#libs/health';
import { INCIDENT_STREAMS } from '#libs/incidents';
import { PING_STREAMS } from '#libs/pings';
import { REVIEW_STREAMS } from '#libs/reviews';
import { RUN_STREAMS } from '#libs/runs';
import { OUTPUT_STREAMS } from '#libs/outputs';
import { TRIGGER_STREAMS } from '#libs/triggers';
import { SKILL_STREAMS } from '#libs/skills';
import { STORAGE_STREAMS } from '#libs/storage';
import { COLLECTION_STREAMS } from '#libs/collections';
import { MONITOR_STREAMS } from '#libs/monitors';
import { WATCHER_STREAMS } from '#libs/watchers';

/** Every kind of stream in the log. Whichever service appends an event, it is folded into all that it belongs to. */
export const STREAM_KINDS: readonly StreamKind<unknown>[] = [
  RUN_STREAMS,
  HEALTH_STREAMS,
  PING_STREAMS,
  INCIDENT_STREAMS,
  DEAD_LETTER_STREAMS,
  REVIEW_STREAMS,
  OUTPUT_STREAMS,
  TRIGGER_STREAMS,
  SKILL_STREAMS,
  COLLECTION_STREAMS,
  MONITOR_STREAMS,
  WATCHER_STREAMS,
  STORAGE_STREAMS,
].flat();
