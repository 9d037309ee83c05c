/** The security plugin checks these for the whole cluster, though two of them are named like rights on an index. */
const CLUSTER_RIGHTS = ['cluster:monitor/main', 'indices:data/write/bulk', 'indices:data/read/msearch'];

/** What a 403 of the security plugin means for the role of the user in the URL. */
export function missingRight(reason: string, name: string): string {
  const [, rights] = /^no permissions for \[([\w:/*, [\]]+?)\] and User/.exec(reason) ?? [];
  const needs = `cluster_permissions ${CLUSTER_RIGHTS.join(', ')}, and index_permissions indices_all on ${name}*`;
  if (!rights) return `denies its user a right. The user's role needs ${needs}`;
  const part = CLUSTER_RIGHTS.includes(rights) ? 'cluster_permissions' : 'index_permissions';
  return `denies its user the right ${rights}, which belongs in the role's ${part}. In all it needs ${needs}`;
}
