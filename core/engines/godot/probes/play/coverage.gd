extends RefCounted
## The lines that have run. Each instrumented statement sets its own bit in this bitmap.

const BITS: BitMap = preload("res://.playproof/lines.tres")

var _reported := PackedInt64Array()


func _init() -> void:
	_reported.resize(_words().size())


## The numbers of the bits that were set since the last call.
func take() -> Array[int]:
	var numbers: Array[int] = []
	var words := _words()
	if words == _reported:
		return numbers
	for index: int in words.size():
		if words[index] != _reported[index]:
			for bit: int in 64:
				if (words[index] ^ _reported[index]) & (1 << bit):
					numbers.append(index * 64 + bit)
	_reported = words
	return numbers


## What ran since the last `take` was not the game's doing.
func discard() -> void:
	BITS.set("data", {"size": BITS.get_size(), "data": _reported.to_byte_array()})


func _words() -> PackedInt64Array:
	return BITS.get("data")["data"].to_int64_array()
