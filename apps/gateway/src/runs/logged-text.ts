import { Refusal } from '#libs/contracts';
import { secretsOfAll, type SecretStore } from '#libs/secrets';

/** A shorter secret would turn up in honest input by chance. */
const SHORTEST_RECOGNISED_SECRET = 8;

/** Refuses JSON that is bound for the log and holds a stored secret. `noun` says what it is, as "input". */
export async function refuseSecrets(secrets: SecretStore, noun: string, json: string): Promise<void> {
  for (const [name, value] of secretsOfAll(await secrets.values())) {
    if (value.length >= SHORTEST_RECOGNISED_SECRET && json.includes(JSON.stringify(value).slice(1, -1))) {
      throw new Refusal(
        'invalid',
        `The ${noun} holds the secret ${name}, and ${noun}s are logged. Hand it to the job through \`env\`.`,
      );
    }
  }
}
