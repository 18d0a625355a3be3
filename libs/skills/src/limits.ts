const KIB = 1024;

/** A skill's folder. In base64, a full one still fits a request. */
export const SKILL_FOLDER_LIMITS = {
  /** Files. */
  files: 1000,
  /** Its files together. */
  bytes: 5 * KIB * KIB,
  /** `SKILL.md`, all of which goes into each prompt. */
  instructionBytes: 256 * KIB,
  /** The front matter of `SKILL.md`. */
  frontMatterChars: 16 * KIB,
  /** A file's path. */
  pathChars: 500,
  /** Files and folders that are looked at. */
  entries: 5000,
} as const;
