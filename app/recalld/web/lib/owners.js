// An owner is `{kind: "user" | "space", name}`. These turn it into the API's fields and back, and into words.

const UNSEEN = /^\s|\s$|\s\s|[^\S ]|\p{C}/u;

export const ownerFields = (owner) => ({ [`${owner.kind}_id`]: owner.name });

export const searchFields = (owner, spaces = []) =>
  owner.kind === "user" ? { user_id: owner.name, space_ids: spaces } : { space_ids: [owner.name, ...spaces] };

export function ownerOf({ user_id, space_id }) {
  return user_id ? { kind: "user", name: user_id } : { kind: "space", name: space_id };
}

export const isSame = (one, other) => one?.kind === other?.kind && one?.name === other?.name;

/** A name with blanks or characters that do not show is quoted, so that "ada " cannot pass for "ada". */
export function visibly(name) {
  if (!UNSEEN.test(name)) return name;
  const spelled = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  return `“${name.replace(/[^\S ]|\p{C}/gu, spelled)}”`;
}

export const ownerWords = (owner) => `${owner.kind === "user" ? "User" : "Space"} ${visibly(owner.name)}`;
