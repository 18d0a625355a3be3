import { Refusal } from '#libs/contracts';

export function requiredVariable(name: string, meaning: string): string {
  const value = process.env[name];
  if (!value) throw new Refusal('invalid', `${name} is not set. Set it to ${meaning}.`);
  return value;
}

export function wholeNumberVariable(name: string, fallback: number, least: number, most: number): number {
  const text = process.env[name]?.trim();
  if (!text) return fallback;
  const value = Number(text);
  if (!Number.isInteger(value) || value < least || value > most) {
    throw new Refusal('invalid', `${name} is "${text}". Set it to a whole number from ${least} to ${most}.`);
  }
  return value;
}

export function choiceVariable(name: string, fallback: string, choices: readonly string[]): string {
  const text = process.env[name]?.trim();
  if (!text) return fallback;
  const choice = text.toLowerCase();
  if (!choices.includes(choice)) {
    throw new Refusal('invalid', `${name} is "${text}". Set it to one of ${choices.join(', ')}.`);
  }
  return choice;
}
