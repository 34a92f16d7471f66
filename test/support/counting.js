/** Counts a change, in the transaction if there is one. The sum keeps a loss and a repeat from cancelling out. */
export function count(target, name, id) {
  if (target.query) return target.query(`UPDATE ${name}_counter SET n = n + 1, sum = sum + $1`, [id]);
  return target.db.collection('counter').updateOne({}, { $inc: { n: 1, sum: id } }, { session: target.session });
}
