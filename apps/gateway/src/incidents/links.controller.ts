import { Body, Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { LINK_HOURS, answerPage, linkedIncidents, openAckLink } from '#libs/incidents';
import { Route } from '../http/route';
import { PAGE_HEADERS, ackPage, messagePage } from './ack-page';

const FORM_BYTES = 100;
const BY_COMMAND = 'To acknowledge without it, run: midwatch incidents ack ID';

/** Where the links in a page lead. None needs a token. */
@Controller()
export class LinksController {
  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
  ) {}

  @Route('GET /ack/:link', {
    role: null,
    summary: 'The signed link in a page: shows its incident, and changes nothing',
    produces: 'text/html',
  })
  async show(@Param('link') link: string, @Res() reply: FastifyReply): Promise<void> {
    const target = this.open(link, reply);
    if (target === undefined) return;
    const incidents = await this.log.query((read) => linkedIncidents(read, target));
    if (incidents.length === 0) send(reply, 404, messagePage('This incident is not on record', BY_COMMAND));
    else send(reply, 200, ackPage(incidents, new Date()));
  }

  @Route('POST /ack/:link', {
    role: null,
    summary: 'The buttons of that page: a form with answer=acknowledge or answer=snooze',
    produces: 'text/html',
    status: 303,
  })
  async answer(
    @Param('link') link: string,
    @Body() form: Buffer | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const target = this.open(link, reply);
    if (target === undefined) return;
    const answer = new URLSearchParams(form?.toString('utf8', 0, FORM_BYTES)).get('answer');
    if (answer !== 'acknowledge' && answer !== 'snooze') {
      return send(reply, 400, messagePage('Nothing was changed', 'Open the link again, and press one of its buttons.'));
    }
    await this.log.execute(answerPage, { target, answer });
    // Relative, so that it holds under a path prefix.
    send(reply.header('location', `./${link}`), 303, '');
  }

  /** What a link is for. If it is good for nothing, this answers the request. */
  private open(link: string, reply: FastifyReply): string | undefined {
    const opened = openAckLink(link, this.installation.secret, new Date());
    if (opened && !opened.expired) return opened.target;
    if (opened)
      send(reply, 410, messagePage('This link has expired', `A link lasts ${LINK_HOURS} hours. ${BY_COMMAND}`));
    else send(reply, 404, messagePage('This link is not valid', `It may have been cut short. ${BY_COMMAND}`));
    return undefined;
  }
}

function send(reply: FastifyReply, status: number, html: string): void {
  void reply.status(status).headers(PAGE_HEADERS).send(html);
}
