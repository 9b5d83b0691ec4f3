// An owner is `{kind: "user" | "space", name}`. These turn it into the API's fields and back.

export const ownerFields = (owner) => ({ [`${owner.kind}_id`]: owner.name });

export const searchFields = (owner) => (owner.kind === "user" ? ownerFields(owner) : { space_ids: [owner.name] });

export function ownerOf({ user_id, space_id }) {
  return user_id ? { kind: "user", name: user_id } : { kind: "space", name: space_id };
}
