export { competing, type CompetingOptions } from './competing.js';
export { leaseTimesOf, type LeaseOptions } from './lease-options.js';
