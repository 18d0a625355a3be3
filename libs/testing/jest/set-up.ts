import { join } from 'node:path';
import { tempFolder } from '../src/temp-folder';
import './loopback-only';

/** Runs once, before Jest starts its workers, which inherit its environment. */
export default function setUp(): void {
  const preload = `--require ${JSON.stringify(join(__dirname, 'loopback-only.js'))}`;
  process.env.NODE_OPTIONS = [process.env.NODE_OPTIONS, preload].filter(Boolean).join(' ');
  // No test needs the machine's own authorities, and reading them is most of the time that Node takes to start.
  delete process.env.NODE_EXTRA_CA_CERTS;
  process.env.TEST_TEMPLATES = tempFolder();
}
