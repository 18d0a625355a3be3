import type { ReactElement } from 'react';
import { urlOf } from '../../api/request';
import { Card } from '../../ui/page';

export function Archive(): ReactElement {
  return (
    <Card title="Archive">
      <p className="faint">
        One file with the installation's definitions and history, and no secrets. <code>midwatch import</code> reads it
        into another installation.
      </p>
      <div className="row">
        {/* A plain link, so that the browser streams it to disk whatever its size. */}
        <a className="button primary" href={urlOf('/archive').href} download>
          Export
        </a>
      </div>
    </Card>
  );
}
