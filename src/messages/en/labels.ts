/** Of the entity, fields and roles that every application has. */
export const LABELS = {
  "label.field.active": "Active",
  "label.field.created_at": "Created at",
  "label.field.created_by": "Created by",
  "label.field.email": "Email",
  "label.field.id": "ID",
  "label.field.name": "Name",
  "label.field.roles": "Roles",
  "label.field.state": "State",
  "label.field.state_since": "State since",
  "label.field.updated_at": "Updated at",
  "label.field.version": "Version",
  "label.role.Admin": "Admin",
  "label.role.Anyone": "Anyone",
  "label.role.Member": "Member",
  "label.user": "User",
  "label.users": "Users",
} as const;
