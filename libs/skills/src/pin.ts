import type { Skill } from '#libs/contracts';

const PINNED = /^[a-z0-9]+(-[a-z0-9]+)*@[1-9]\d{0,8}$/;

/** Whether a runbook's `skill` is `name@version`, and not a folder. */
export function isPinned(skill: string): boolean {
  return PINNED.test(skill);
}

export function pinOf({ name, version }: Pick<Skill, 'name' | 'version'>): string {
  return `${name}@${version}`;
}
