export type { Patience } from './retry';
export { runSkill, type SkillAttempt, type SkillOutcome } from './run-skill';
