// A call as a shell command. A token is never written out, since commands get pasted into chats and tickets.

/** @import { MethodInfo, Params } from "ranknode" */
import { token } from "../../api/http.js";
import { session } from "../../api/session.js";
import { parametersOf } from "../../forms/fields.js";

/** @type {(word: string) => string} */
const quoted = (word) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** @type {(method: MethodInfo, params: Params) => string} */
export function curlCommand({ name }, params) {
  const url = quoted(new URL(`v1/${name}`, location.href).href);
  const bearer = token.get() === null ? "" : ' -H "Authorization: Bearer $RANKNODE_TOKEN"';
  return `curl ${url}${bearer} --json ${quoted(JSON.stringify(params))}`;
}

/** @type {(method: MethodInfo, params: Params) => string} */
export function netcatCommand(method, params) {
  const { positional = [], option = [] } = Object.groupBy(parametersOf(method), ({ isOption }) =>
    isOption ? "option" : "positional",
  );
  const options = option
    .filter(({ name }) => name in params)
    .map(({ name }) => /** @type {const} */ ([name, params[name]]));
  const all = [
    ...positional.map(({ name }) => params[name]),
    ...(options.length > 0 ? [Object.fromEntries(options)] : []),
  ];
  const request = quoted(JSON.stringify({ func_name: method.name, params: all }));
  const auth =
    token.get() === null ? "" : `'{"func_name":"Auth","params":["'"$RANKNODE_TOKEN"'"]}' `;
  const { host, port, has_tls } = session.tcp ?? {};
  // A certificate has the node's name, and a wildcard listener no address of its own.
  const name = (!has_tls && host) || location.hostname.replace(/^\[|\]$/g, "");
  // netcat has no TLS, but Nmap's ncat does.
  const program = has_tls ? "ncat --ssl-verify" : "nc -N";
  return String.raw`printf '%s\n' ${auth}${request} | ${program} ${quoted(name)} ${port}`;
}
