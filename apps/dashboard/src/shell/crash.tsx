import { Component, type ReactNode } from 'react';
import { Empty } from '../ui/empty';
import { Page } from '../ui/page';

/** Keeps the navigation when one view fails, as when an upgrade has replaced its script. */
export class Crash extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This view failed">
        <Empty title={this.state.error.message}>
          <button className="button" onClick={() => location.reload()}>
            Reload
          </button>
        </Empty>
      </Page>
    );
  }
}
