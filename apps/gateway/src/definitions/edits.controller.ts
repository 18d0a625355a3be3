import { Body, Controller, Param, Query } from '@nestjs/common';
import { cut, NAME, Refusal, type Applied, type DefinitionBody, type EditQuery, type Read } from '#libs/contracts';
import { noSuchMonitor } from '#libs/monitors';
import { noSuchRunner } from '#libs/runs';
import { Faulty } from '../http/problem.filter';
import { By, Route } from '../http/route';
import { Applier } from './applier';
import { savedAs, type SubjectKind } from './decide';

const EDIT = { role: 'admin', query: 'EditQuery', reply: 'Applied' } as const;
const NAME_KEYS = ['runner', 'agent', 'monitor'];

/** Runners and monitors that are made and changed without a file. */
@Controller()
export class EditsController {
  constructor(private readonly applier: Applier) {}

  @Route('PUT /api/v1/runners/:name', { ...EDIT, summary: 'Make or replace a runner', body: 'DefinitionBody' })
  putRunner(
    @Param('name') name: string,
    @Body() body: DefinitionBody,
    @Query() query: EditQuery,
    @By() by: string,
  ): Promise<Applied> {
    return this.put('runner', name.toLowerCase(), body, query, by);
  }

  @Route('PUT /api/v1/monitors/:name', { ...EDIT, summary: 'Make or replace a monitor', body: 'DefinitionBody' })
  putMonitor(
    @Param('name') name: string,
    @Body() body: DefinitionBody,
    @Query() query: EditQuery,
    @By() by: string,
  ): Promise<Applied> {
    return this.put('monitor', name.toLowerCase(), body, query, by);
  }

  @Route('DELETE /api/v1/runners/:name', { ...EDIT, summary: 'Remove a runner, and keep its history' })
  removeRunner(@Param('name') name: string, @Query() query: EditQuery, @By() by: string): Promise<Applied> {
    return this.remove('runner', name.toLowerCase(), query, by);
  }

  @Route('DELETE /api/v1/monitors/:name', { ...EDIT, summary: 'Remove a monitor, and keep its history' })
  removeMonitor(@Param('name') name: string, @Query() query: EditQuery, @By() by: string): Promise<Applied> {
    return this.remove('monitor', name.toLowerCase(), query, by);
  }

  private put(kind: SubjectKind, name: string, body: DefinitionBody, query: EditQuery, by: string): Promise<Applied> {
    if (!NAME.test(name)) {
      throw new Refusal('invalid', `"${cut(name, 80)}" is not a valid name. Use 1 to 63 of a-z, 0-9, _ and -.`);
    }
    const documents = [{ body: named(kind, name, body) }];
    const check = (read: Read): void => checkEdit(read, kind, name, query);
    return this.applier.apply({ documents, dry_run: query.dry_run }, by, { check });
  }

  private remove(kind: SubjectKind, name: string, query: EditQuery, by: string): Promise<Applied> {
    return this.applier.apply({ documents: [], dry_run: query.dry_run }, by, {
      [kind === 'runner' ? 'remove' : 'removeMonitors']: [name],
      check(read) {
        if (!NAME.test(name) || !savedAs(read, kind, name)) throw noSuch(kind, name);
        checkEdit(read, kind, name, query);
      },
    });
  }
}

export function noSuch(kind: SubjectKind, name: string): Refusal {
  return kind === 'runner' ? noSuchRunner(name) : noSuchMonitor(name);
}

/** The URL gives the kind and the name, and the body may only repeat them. */
function named(kind: SubjectKind, name: string, body: DefinitionBody): DefinitionBody {
  const given = NAME_KEYS.filter((key) => key in body);
  const wrong = given.find((key) => {
    const value = body[key];
    const isSame = (typeof value === 'string' || typeof value === 'number') && String(value).toLowerCase() === name;
    return !isSame || (key === 'monitor') !== (kind === 'monitor');
  });
  if (wrong === undefined) return given.length > 0 ? body : { [kind]: name, ...body };
  const fix = 'Remove the key. To rename one, make the new and remove the old.';
  throw new Faulty([{ file: null, line: null, field: wrong, message: `The URL names the ${kind} "${name}".`, fix }]);
}

function checkEdit(read: Read, kind: SubjectKind, name: string, { overwrite, if_revision }: EditQuery): void {
  const saved = savedAs(read, kind, name);
  if (if_revision !== undefined && if_revision !== (saved?.revision ?? 0)) {
    const now = !saved ? 'does not exist' : if_revision === 0 ? 'exists already' : `is at revision ${saved.revision}`;
    throw new Refusal('conflict', `The ${kind} ${name} ${now}. Look at it again before you change it.`);
  }
  if (saved?.file && !overwrite) {
    throw new Refusal(
      'conflict',
      `The ${kind} ${name} came from ${saved.file}. Change that file and apply it, or add ?overwrite=true, ` +
        'which the next apply of the file undoes.',
    );
  }
}
