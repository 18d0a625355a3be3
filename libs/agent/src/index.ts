export { chooseModels } from './models/choice';
export { providerOf } from './models/model';
export type { Patience } from './retry';
export { runSkill, type SkillAttempt, type SkillOutcome } from './run-skill';
