import type { TcpCheck } from '#libs/contracts';
import { Key, type Kind, nested, optional, orBare, text, verbatim } from '#libs/file-keys';
import { withoutReferences } from '../no-secrets';
import { Host, port, splitPort } from '../shared-keys';

class TcpExpectKeys {
  @Key(text(4096), 'Text that the server must send.')
  contains?: string;
}

class TcpKeys implements TcpCheck {
  @Host()
  host!: string;

  @Key(port, 'The port.', 'Add the port to connect to.')
  port!: number;

  @Key(withoutReferences(verbatim(4096)), 'Text to send once it is connected.')
  send?: string;

  @Key(optional(TcpExpectKeys), 'What the server must do. Default: accept the connection.')
  expect?: TcpCheck['expect'];
}

export const description = 'A port that must accept a connection.';

export const keys: Kind = orBare(nested(TcpKeys), splitPort);
