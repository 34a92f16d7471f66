export { catchUp } from './catch-up.js';
