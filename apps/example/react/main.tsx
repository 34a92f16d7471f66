import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Orders } from './orders.js';

createRoot(document.body.appendChild(document.createElement('div'))).render(
  <StrictMode>
    <Orders />
  </StrictMode>,
);
