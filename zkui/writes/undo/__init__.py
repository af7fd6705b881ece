"""The journal that records each write before it is sent, and the plans that revert one."""
