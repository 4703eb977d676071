import { useSession } from "../api/queries";

// Says which parts to show. The node decides again on every request.
export function useRights() {
  const user = useSession().data?.user;
  return {
    isAdmin: user?.role === "admin",
    mayOperate: user?.role === "admin" || user?.role === "operator",
    seesNode: user?.repositories === null,
  };
}
