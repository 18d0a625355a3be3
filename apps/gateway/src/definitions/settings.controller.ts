import { Body, Controller } from '@nestjs/common';
import { Refusal, type ExternalCheck, type Settings } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { DEFAULT_EXTERNAL_CHECK_URL, readSettings, setExternalCheck } from '#libs/runs';
import { SecretMover, SecretStore } from '#libs/secrets';
import { By, Route } from '../http/route';

@Controller()
export class SettingsController {
  constructor(
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  @Route('GET /api/v1/settings', { role: 'read', summary: "The installation's settings", reply: 'Settings' })
  settings(): Promise<Settings> {
    return this.log.query(readSettings);
  }

  @Route('GET /api/v1/external-check', {
    role: 'read',
    summary: "The installation's canary URL",
    reply: 'ExternalCheck',
  })
  async externalCheck(): Promise<ExternalCheck> {
    return { url: (await this.settings()).external_check_url ?? DEFAULT_EXTERNAL_CHECK_URL };
  }

  @Route('POST /api/v1/external-check', {
    role: 'admin',
    summary: "Set the installation's canary URL",
    body: 'ExternalCheck',
    reply: 'ExternalCheck',
  })
  async setExternalCheck(@Body() body: ExternalCheck, @By() by: string): Promise<ExternalCheck> {
    const { checkDocument } = await import('#libs/manifest');
    const checked = checkDocument({ external_check_url: body.url }, undefined);
    if (checked.kind === 'faulty')
      throw new Refusal('invalid', checked.faults.map(({ message, fix }) => `url: ${message} ${fix}`).join(' '));
    const mover = new SecretMover((value) => this.secrets.nameFor(value));
    const url = mover.fromUrls(body.url);
    await this.secrets.setAll(mover.moved);
    await this.log.execute(setExternalCheck, { url, by });
    return { url };
  }
}
