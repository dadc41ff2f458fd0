// The address says what the page shows, so a reload, a bookmark and Back all give the same picture.
//
//   q, folder, k   the search
//   hit            the chunk that is chosen in the list; the best one if there is none
//   path, page     the page that is open; the chosen hit's if there is none
//   view           "text" or "tables", in place of the plain picture

const NAMES = ["q", "folder", "k", "hit", "path", "page", "view"];

export function readAddress(search = location.search) {
  const given = new URLSearchParams(search);
  const address = Object.fromEntries(NAMES.map(name => [name, given.get(name) ?? ""]));
  return {...address, page: address.path ? Number(address.page) || 1 : 0};
}

export function queryString(values) {
  return "?" + new URLSearchParams(Object.entries(values).filter(([, value]) => value));
}

// Open another address. Back returns to this one.
export function go(address) {
  if (queryString(readAddress(queryString(address))) !== queryString(readAddress())) {
    history.pushState(null, "", queryString(address));
  }
  dispatchEvent(new Event("statechange"));
}

// Change a part of the address without a step in the history.
export function amend(changes) {
  history.replaceState(null, "", queryString({...readAddress(), ...changes}));
  dispatchEvent(new Event("statechange"));
}
