import { connect } from '@tailrace/live-query/client';

const { subscribe, getSnapshot, close } = connect(process.argv[2]);
subscribe(() => {
  console.log(getSnapshot().status);
  close();
});
