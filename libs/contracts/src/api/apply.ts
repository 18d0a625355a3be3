import type { Skill, SkillFile } from '../skills';
import type { Page } from './pages';

export interface ApplyDocument {
  /**
   * The absolute path of its file. Relative paths in it start there.
   * @maxLength 4096
   */
  file?: string;
  /** A runbook, a monitor or the settings, with the keys of the YAML file. */
  body: Record<string, unknown>;
  /**
   * The files of the folder that its `skill` names. Of several runbooks that name one folder, one brings them.
   * @maxItems 1000
   */
  skill_files?: SkillFile[];
}

export interface ApplyRequest {
  /** @maxItems 5000 */
  documents: ApplyDocument[];
  /** Shows the changes and saves nothing. */
  dry_run?: boolean;
  /**
   * Absolute paths of files or folders. A runner or monitor that came from under one, and is not among the documents, is removed.
   * @maxItems 5000
   */
  prune?: string[];
}

export interface Change {
  kind: 'runner' | 'monitor' | 'skill' | 'settings';
  name: string;
  action: 'created' | 'updated' | 'unchanged' | 'removed';
  /** Its revision after the change; for a skill, its version. */
  revision: number | null;
  /** The lines of its YAML that changed, each starting with `+`, `-` or a space. */
  diff: string;
}

export interface Applied {
  dry_run: boolean;
  changes: Change[];
  warnings: string[];
}

/** A runbook or a monitor, with the keys of the YAML file. Its name may be left out. */
export type DefinitionBody = Record<string, unknown>;

export interface EditQuery {
  /** Shows the change and saves nothing. */
  dry_run?: boolean;
  /** Changes it although it came from a file. The next `apply` of that file undoes the change. */
  overwrite?: boolean;
  /**
   * Changes it only while this is its revision. 0: only if there is none of that name.
   * @asType integer
   * @minimum 0
   */
  if_revision?: number;
}

export interface Revision {
  name: string;
  revision: number;
  saved_at: string;
  by: string;
  file: string | null;
  /** A runner's or a monitor's, in its normal form. */
  definition: DefinitionBody;
  /** Against the revision before it, as in a `Change`. */
  diff: string;
}

export type RevisionPage = Page<Revision>;

export interface PublishedSkill extends Skill {
  published_at: string;
  by: string;
}

export type SkillPage = Page<PublishedSkill>;

export interface ExternalCheck {
  /**
   * Empty: none.
   * @maxLength 2048
   */
  url: string;
}
