// Checks inputs against their schemas, one at a time. A `pattern` can backtrack for years, and `uniqueItems` takes
// quadratic time, so this is a thread of its own and each check is cut off.
import { runInNewContext } from 'node:vm';
import { parentPort } from 'node:worker_threads';
import Ajv from 'ajv';
import Ajv2020 from 'ajv/dist/2020';
import { LIMITS, messageOf } from '#libs/contracts';

/** Both are JSON. */
export interface SchemaCheck {
  schema: string;
  input: string;
}

export interface SchemaVerdict {
  misfit?: string;
  /** Why the schema could not judge it. */
  unusable?: string;
}

function validate(check: SchemaCheck): SchemaVerdict {
  const { $schema = '', ...schema } = JSON.parse(check.schema) as { $schema?: string };
  const ajv = new (/draft-0\d/.test($schema) ? Ajv : Ajv2020)({ strict: false, validateFormats: false, logger: false });
  // With `$async`, the answer would be a promise, which passes for a yes.
  if (ajv.validate({ ...schema, $async: false }, JSON.parse(check.input))) return {};
  return { misfit: ajv.errorsText(ajv.errors, { dataVar: 'input' }) };
}

function judge(check: SchemaCheck): SchemaVerdict {
  try {
    const timeout = LIMITS.schemaCheckSeconds * 1000;
    return runInNewContext('validate(check)', { validate, check }, { timeout }) as SchemaVerdict;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') return { unusable: messageOf(error) };
    return { unusable: `it took over ${LIMITS.schemaCheckSeconds} s. Simplify its patterns, or drop uniqueItems` };
  }
}

parentPort?.on('message', (check: SchemaCheck) => parentPort?.postMessage(judge(check)));
