import { NO_IDS, type Page, type PublishedSkill } from '#libs/contracts';
import { pinOf } from '#libs/skills';
import type { Projection } from '../projection';
import type { Paging, ReadModels } from '../queries';

export const skills: Projection<PublishedSkill> = {
  name: 'skills',
  initial: null,
  idsOf: (event) => (event.type === 'skill.published' ? [pinOf(event.data)] : NO_IDS),
  evolve: (skill, event) => (event.type === 'skill.published' ? { ...event.data, published_at: event.time } : skill),
};

export function listSkills(models: ReadModels, paging: Paging): Promise<Page<PublishedSkill>> {
  return models.newestFirst(skills, paging);
}
