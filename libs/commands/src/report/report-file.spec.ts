import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { report, Sandbox, until, waitFor } from '../../test/harness';

let box;
beforeEach(() => (box = new Sandbox()));
afterEach(() => box.close());

const R = '"$MIDWATCH_REPORT"';

/** Runs `change` once a first line has been read live. */
async function afterFirstLine(change) {
  writeFileSync(join(box.root, 'other'), '{"produced":1000,"summary":"from another file"}\n');
  const job = box.start(`${report({ produced: 1, heartbeat: 'page 1' })}; ${waitFor('go')}; ${change}`);
  const first = await until(() => job.updates[0]);
  expect(first).toMatchObject({ progress: { produced: 1 }, heartbeat: { note: 'page 1', at: expect.any(String) } });
  writeFileSync(join(box.root, 'go'), '');
  return { ...(await job.done), text: job.text() };
}

it('fails an attempt that exits with 0 after an error, and keeps what else it reported', async () => {
  const lines = [{ error: { class: 'tool', symptom: 'denied' } }, { dead_letter: { item: 17, reason: 'odd' } }];
  const { result, deadItems } = await afterFirstLine(lines.map(report).join(';'));
  expect(result).toMatchObject({ status: 'failed', exit_code: 0, failure_class: 'tool', error: 'denied', produced: 1 });
  expect(deadItems).toEqual([{ item: 17, reason: 'odd' }]);
});

it.each([
  ['gets a line with no newline', `printf '{"produced":20}' >> ${R}`, 21],
  ['gets many lines', `yes '{"produced":1}' | head -n 50000 >> ${R}; true`, 50_001],
  ['is overwritten with less', `echo '{"produced":20}' > ${R}`, 21],
  ['is overwritten with more', `echo '{"produced":20,"summary":"longer than the first line"}' > ${R}`, 21],
  ['is deleted', `${report({ produced: 20 })}; rm ${R}`, 21],
  ['is deleted with its folder', `rm -r "\${MIDWATCH_REPORT%/*}"`, 1],
  ['is deleted and made again', `rm ${R}; ${report({ produced: 20 })}`, 21],
  ['is replaced by a longer copy', `{ cat ${R}; echo '{"produced":20}'; } > ${R}.new; mv ${R}.new ${R}`, 21],
])('counts each line once when the file %s', async (_, change, produced) => {
  expect((await afterFirstLine(change)).result).toMatchObject({ status: 'succeeded', produced });
});

it.each([`ln -s "$PWD/other" ${R}`, `ln other ${R}`, `mkfifo ${R}`, `mkdir ${R}`])(
  'reads nothing else in its place: %s',
  async (change) => {
    const { result, text } = await afterFirstLine(`rm ${R}; ${change}`);
    expect(result).toMatchObject({ status: 'succeeded', produced: 1, summary: null });
    expect(text).toContain('[midwatch] The report file is no longer a plain file');
  },
);

it('fails an attempt whose report is over the limit', async () => {
  const { result } = await box.run(`dd if=/dev/null of=${R} bs=1048576 seek=100000 2>/dev/null`);
  expect(result).toMatchObject({ status: 'failed', error: expect.stringContaining('the report is over the limit') });
});

it("notes a bad line in the output, but not in the job's error", async () => {
  const { result, text } = await box.run(`printf broke; printf oops >> ${R}; exit 1`);
  expect(text).toBe('broke\n[midwatch] Report line 1 is not one JSON object, and was passed over.\n');
  expect(result.error).toBe('exit code 1: broke');
});
