#!/usr/bin/env bash
# Calls ranknode with nothing but a socket: bash call.sh [HOST [PORT]]
set -euo pipefail

exec 3<>"/dev/tcp/${1:-127.0.0.1}/${2:-9528}"

# Prints the reply, and fails unless its errorcode is 0.
call() {
  local reply
  printf '{"func_name":"%s","params":%s}\n' "$1" "$2" >&3
  read -r -t 10 reply <&3
  printf '%s\n' "$reply"
  [[ $reply == *'"errorcode":0}' ]]
}

call AddPlayerExp '[4,141]'
call GetPlayerByLvRank '[0,10]'
