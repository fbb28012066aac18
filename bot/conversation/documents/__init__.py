"""Documents in chat: uploads, receipts, approvals and removals."""
