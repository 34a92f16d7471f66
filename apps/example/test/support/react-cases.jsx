// A page that renders the guide's components in the ways that could leak a connection. The test calls `show`.
import { Activity, Component, startTransition, StrictMode, Suspense, use } from 'react';
import { createRoot, hydrateRoot } from 'react-dom/client';
import { renderToString } from 'react-dom/server';
import { Orders } from '../../react/orders.tsx';
import { useLiveQuery } from '../../react/use-live-query.ts';

const newContainer = () => document.body.appendChild(document.createElement('div'));
const root = createRoot(newContainer(), { onCaughtError() {} });
const never = new Promise(() => {});

function Abandoned({ how }) {
  useLiveQuery('/orders?page=7');
  window.abandoned = how;
  if (how === 'throws') throw new Error('A bug in the page.');
  return use(never);
}

class Boundary extends Component {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render() {
    return this.state.failed ? 'Failed' : this.props.children;
  }
}

const render = (element) => root.render(<StrictMode>{element}</StrictMode>);
const inActivity = (mode) =>
  render(
    <Activity mode={mode}>
      <Orders />
    </Activity>,
  );

const cases = {
  orders: () => render(<Orders />),
  nothing: () => render(null),
  suspends: () =>
    render(
      <Suspense fallback="Waiting">
        <Abandoned how="suspends" />
      </Suspense>,
    ),
  throws: () =>
    render(
      <Boundary>
        <Abandoned how="throws" />
      </Boundary>,
    ),
  'is in a transition': () => startTransition(() => render(<Abandoned how="is in a transition" />)),
  visible: () => inActivity('visible'),
  hidden: () => inActivity('hidden'),
  hydrated() {
    const container = newContainer();
    container.innerHTML = renderToString(<Orders />);
    const rendered = container.textContent;
    hydrateRoot(container, <Orders />);
    return rendered;
  },
};

window.show = (name) => cases[name]();
