import { Close, Content, Portal, Root, Title } from '@radix-ui/react-dialog';
import { X } from 'lucide-react';
import { useState, type ReactElement, type ReactNode } from 'react';

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The library's own overlay would add a style that the page's policy forbids. */
export function Dialog({ title, onClose, children }: Props): ReactElement {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  return (
    <Root open onOpenChange={onClose}>
      <Portal>
        <div className="backdrop" />
        <Content className="dialog" aria-describedby={undefined} onCloseAutoFocus={() => opener?.focus()}>
          <div className="card-head">
            <Title>{title}</Title>
            <Close className="icon-button" aria-label="Close">
              <X aria-hidden />
            </Close>
          </div>
          {children}
        </Content>
      </Portal>
    </Root>
  );
}
