const KIB = 1024;

/** The limits of a skill's folder. In base64, a full one still fits a request. */
export const SKILL_FOLDER_LIMITS = {
  files: 1000,
  bytes: 5 * KIB * KIB,
  /** Of `SKILL.md`, all of which goes into each prompt. */
  instructionBytes: 256 * KIB,
  frontMatterChars: 16 * KIB,
  pathChars: 500,
  /** Files and folders that are looked at. */
  entries: 5000,
} as const;
