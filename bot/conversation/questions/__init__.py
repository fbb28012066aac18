"""From a question to its reply, and all that follows: votes, referrals and corrections."""
