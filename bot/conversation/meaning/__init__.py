"""What a message means, judged by the sentence encoder: a trouble, small talk, or the same question again."""
