import { Body, Controller, Param, Query } from '@nestjs/common';
import type { NewToken, PageQuery, TokenPage, TokenRequest } from '#libs/contracts';
import { pageOf } from '#libs/read-models';
import { By, Route, type Paged } from '../http/route';
import { Tokens } from './tokens';

@Controller()
export class TokensController {
  constructor(private readonly tokens: Tokens) {}

  @Route('GET /api/v1/tokens', {
    role: 'admin',
    summary: 'Tokens, without their values',
    query: 'PageQuery',
    reply: 'TokenPage',
  })
  async list(@Query() { cursor = '', limit }: Paged<PageQuery>): Promise<TokenPage> {
    return pageOf(await this.tokens.list(cursor, limit + 1), limit, ({ token_id }) => token_id);
  }

  @Route('POST /api/v1/tokens', {
    role: 'admin',
    summary: 'Make a token',
    body: 'TokenRequest',
    reply: 'NewToken',
    status: 201,
  })
  create(@Body() request: TokenRequest, @By() by: string): Promise<NewToken> {
    return this.tokens.create(request, by);
  }

  @Route('DELETE /api/v1/tokens/:token_id', { role: 'admin', summary: 'Revoke a token', status: 204 })
  revoke(@Param('token_id') id: string, @By() by: string): Promise<void> {
    return this.tokens.revoke(id, by);
  }
}
