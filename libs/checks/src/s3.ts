import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { callTimeoutMs, within } from './deadline';
import type { Surroundings } from './surroundings';

/** In this process's environment, each says that the SDK has credentials of its own to find. */
const OWN_CREDENTIALS = [
  'AWS_PROFILE',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI',
  'AWS_CONTAINER_CREDENTIALS_FULL_URI',
];

export async function objectExists(address: string, surroundings: Surroundings): Promise<boolean> {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/is.exec(address) ?? [];
  if (!Bucket || !Key) throw new Error('its address is not of the form s3://bucket/key');
  const config = configOf(surroundings);
  // The SDK's notice about future Node versions would land among a service's JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { HeadBucketCommand, HeadObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  const client = new S3Client(config);
  return within(callTimeoutMs(), async (abortSignal) => {
    if (await isFound(client.send(new HeadObjectCommand({ Bucket, Key }), { abortSignal }))) return true;
    // The answer to a HEAD has no body, so a mistyped bucket looks just like a missing key.
    if (await isFound(client.send(new HeadBucketCommand({ Bucket }), { abortSignal }))) return false;
    throw new Error(`the bucket ${Bucket} does not exist. Create it, or correct \`kill_switch\`.`);
  }).finally(() => client.destroy());
}

function configOf(surroundings: Surroundings): S3ClientConfig {
  if (surroundings.fault) throw new Error(surroundings.fault);
  const value = (name: string): string | undefined => surroundings.variable(name)?.trim() || undefined;
  const endpoint = value('AWS_ENDPOINT_URL_S3') ?? value('AWS_ENDPOINT_URL');
  const config: S3ClientConfig = {
    endpoint,
    forcePathStyle: endpoint !== undefined,
    region: value('AWS_REGION') ?? value('AWS_DEFAULT_REGION') ?? 'us-east-1',
    followRegionRedirects: true,
    maxAttempts: 2,
    defaultsMode: 'standard',
  };
  const accessKeyId = value('AWS_ACCESS_KEY_ID');
  const secretAccessKey = value('AWS_SECRET_ACCESS_KEY');
  if (accessKeyId && secretAccessKey) {
    return { ...config, credentials: { accessKeyId, secretAccessKey, sessionToken: value('AWS_SESSION_TOKEN') } };
  }
  const usesMachineRole = process.env.AWS_EC2_METADATA_DISABLED === 'false';
  if (usesMachineRole || OWN_CREDENTIALS.some((name) => process.env[name])) return config;
  throw new Error('there are no S3 credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY as secrets.');
}

async function isFound(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (cause) {
    const status = (cause as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
    if (status === 404) return false;
    if (status === undefined) throw cause;
    const hint = status === 403 ? '. Check the keys, and that they have s3:GetObject and s3:ListBucket.' : '';
    throw new Error(`S3 gave HTTP ${status}${hint}`, { cause });
  }
}
