; The C functions that `core` calls by name. LLVM expands copies and wide division in line.

define linkonce i32 @memcmp(ptr %left, ptr %right, i64 %len) nounwind {
start:
  br label %next
next:
  %i = phi i64 [ 0, %start ], [ %after, %compare ]
  %done = icmp eq i64 %i, %len
  br i1 %done, label %end, label %compare
compare:
  %left.at = getelementptr i8, ptr %left, i64 %i
  %right.at = getelementptr i8, ptr %right, i64 %i
  %left.byte = load i8, ptr %left.at
  %right.byte = load i8, ptr %right.at
  %left.int = zext i8 %left.byte to i32
  %right.int = zext i8 %right.byte to i32
  %difference = sub i32 %left.int, %right.int
  %after = add i64 %i, 1
  %same = icmp eq i32 %difference, 0
  br i1 %same, label %next, label %end
end:
  %order = phi i32 [ 0, %next ], [ %difference, %compare ]
  ret i32 %order
}

define linkonce i64 @strlen(ptr %text) nounwind {
start:
  br label %next
next:
  %len = phi i64 [ 0, %start ], [ %after, %next ]
  %at = getelementptr i8, ptr %text, i64 %len
  %byte = load i8, ptr %at
  %after = add i64 %len, 1
  %done = icmp eq i8 %byte, 0
  br i1 %done, label %end, label %next
end:
  ret i64 %len
}
