import type { Menu as BaseMenu } from "@base-ui/react/menu";
import { Check, type LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, type RefObject, useRef } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { useDialog } from "./dialog.tsx";
import { POPUP_POSITION } from "./popover.tsx";
import { PopupLoader, usePopupParts } from "./popup-loader.tsx";

interface MenuProps {
  readonly button: ButtonProps;
  readonly children: ReactNode;
}

export function Menu(props: MenuProps): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  return (
    <PopupLoader standIn={{ button: props.button, opens: "menu", trigger }}>
      <LoadedMenu {...props} trigger={trigger} />
    </PopupLoader>
  );
}

function LoadedMenu({
  button,
  trigger,
  children,
}: MenuProps & { readonly trigger: RefObject<HTMLButtonElement | null> }): ReactNode {
  const Base = usePopupParts().Menu;
  return (
    // A dialog that an item opens hands the focus back to where it found it, and by then the item is gone.
    <Base.Root modal={false} onOpenChange={(_, { reason }) => reason === "item-press" && trigger.current?.focus()}>
      <Base.Trigger ref={trigger} render={<Button {...button} />} />
      <Base.Portal container={useDialog()?.element}>
        <Base.Positioner {...POPUP_POSITION}>
          <Base.Popup className="popover raised">{children}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

type MenuItemProps = ComponentProps<typeof BaseMenu.Item> & { readonly icon?: LucideIcon; readonly danger?: boolean };

/** With `render={<Link />}` it is a link. */
export function MenuItem({ icon: Icon, danger, children, ...rest }: MenuItemProps): ReactNode {
  const Base = usePopupParts().Menu;
  return (
    <Base.Item className="menu-item" data-danger={danger || undefined} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Base.Item>
  );
}

export function MenuGroup({ label, children }: { readonly label: string; readonly children: ReactNode }): ReactNode {
  const Base = usePopupParts().Menu;
  return (
    <Base.Group>
      <Base.GroupLabel className="menu-heading caption">{label}</Base.GroupLabel>
      {children}
    </Base.Group>
  );
}

export function MenuCheckbox({ children, ...rest }: BaseMenu.CheckboxItem.Props): ReactNode {
  const Base = usePopupParts().Menu;
  return (
    <Base.CheckboxItem className="menu-item" {...rest}>
      <Check aria-hidden />
      {children}
    </Base.CheckboxItem>
  );
}

interface MenuRadiosProps extends BaseMenu.RadioGroup.Props {
  readonly options: readonly { readonly value: string; readonly label: ReactNode }[];
  readonly closeOnClick?: boolean;
}

export function MenuRadios({ options, closeOnClick, ...rest }: MenuRadiosProps): ReactNode {
  const Base = usePopupParts().Menu;
  return (
    <Base.RadioGroup {...rest}>
      {options.map(({ value, label }) => (
        <Base.RadioItem key={value} value={value} closeOnClick={closeOnClick} className="menu-item">
          <Check aria-hidden />
          {label}
        </Base.RadioItem>
      ))}
    </Base.RadioGroup>
  );
}
