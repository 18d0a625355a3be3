import { makeCertificates, startNats, startNatsNodes } from '#libs/testing';
import { Broker } from '.';

const stops = [];
afterEach(async () => {
  jest.restoreAllMocks();
  await Promise.all(stops.splice(0).map((stop) => stop()));
});

async function serverFor(names, more = () => ({})) {
  const files = makeCertificates(names);
  const [node] = await startNatsNodes(1, { tls: { cert_file: files.cert, key_file: files.key, ...more(files) } });
  stops.push(node.stop);
  return { ...files, port: node.port };
}

async function reach(url, variables) {
  const replaced = jest.replaceProperty(process, 'env', variables);
  try {
    const broker = new Broker(url);
    await (await broker.link()).connection.flush();
    await broker.close();
  } finally {
    replaced.restore();
  }
}

it('holds a certificate to the address that was dialled', async () => {
  const [byAddress, byName] = await Promise.all([serverFor('IP:127.0.0.1'), serverFor('DNS:localhost')]);
  await reach(`tls://127.0.0.1:${byAddress.port}`, { NATS_CA: byAddress.ca });
  await expect(reach(`tls://127.0.0.1:${byName.port}`, { NATS_CA: byName.ca })).rejects.toThrow('altnames');
  await expect(reach(`tls://127.0.0.1:${byAddress.port}`, { NATS_CA: byName.ca })).rejects.toThrow('certificate');
});

it('shows its own certificate to a server that asks for one, whatever the scheme', async () => {
  const { port, ca, cert, key } = await serverFor('IP:127.0.0.1', ({ ca }) => ({ verify: true, ca_file: ca }));
  await reach(`nats://127.0.0.1:${port}`, { NATS_CA: ca, NATS_CERT: cert, NATS_KEY: key });
  await expect(reach(`tls://127.0.0.1:${port}`, { NATS_CA: ca })).rejects.toThrow('NATS is not available');
});

it('never falls back to plain text once TLS is asked for', async () => {
  const plain = await startNats();
  stops.push(plain.stop);
  const { ca } = makeCertificates('IP:127.0.0.1');
  const { host } = new URL(plain.url);
  await expect(reach(plain.url, { NATS_CA: ca })).rejects.toThrow('does not offer TLS');
  await expect(reach(`${plain.url},tls://${host}`, {})).rejects.toThrow('does not offer TLS');
});

it.each(['NATS_CA', 'NATS_CERT', 'NATS_KEY', 'NATS_CREDS'])('refuses at once a %s that cannot be read', (name) => {
  jest.replaceProperty(process, 'env', { [name]: '/no/such/file' });
  expect(() => new Broker('tls://127.0.0.1:9')).toThrow(new RegExp(`^${name} .*/no/such/file`));
});

it('refuses a certificate without its key', () => {
  jest.replaceProperty(process, 'env', { NATS_CERT: __filename });
  expect(() => new Broker('tls://127.0.0.1:9')).toThrow('both NATS_CERT and NATS_KEY');
});
