// Applies rwc's edits to the live function. ../edits.go writes them, and names these numbers.
#pragma once

#include "describe.h"

#include "llvm/Support/LEB128.h"

namespace rwc {

struct Editor {
  enum Edit { SetClass, SetRegister, Insert, Erase };
  enum OperandForm { RegisterOperand, ImmediateOperand, CopiedOperand };
  // The bits of mir.RegFlags.
  enum RegFlag { Def = 1, Implicit = 2, Killed = 4, Dead = 8, Undef = 16, EarlyClobber = 64, Internal = 128 };

  MachineFunction &MF;
  Numbering &Numbers;
  const uint8_t *At, *End;

  // The lowest bit of a varint is its sign.
  int64_t next() {
    uint64_t Word = decodeULEB128AndInc(At, End);
    return Word >> 1 ^ -(Word & 1);
  }

  void run() {
    while (At != End) {
      switch (next()) {
      case SetClass:
        setClass();
        break;
      case SetRegister:
        setRegister();
        break;
      case Insert:
        insert();
        break;
      case Erase:
        Numbers.Instrs[next()]->eraseFromBundle();
        break;
      }
    }
  }

  void setClass() {
    size_t Number = next();
    const TargetRegisterClass *Class = MF.getSubtarget().getRegisterInfo()->getRegClass(next());
    Numbers.Regs.resize(std::max(Numbers.Regs.size(), Number + 1));
    if (Numbers.Regs[Number])
      MF.getRegInfo().setRegClass(Numbers.Regs[Number], Class);
    else
      Numbers.Regs[Number] = MF.getRegInfo().createVirtualRegister(Class);
  }

  MachineOperand registerOperand() {
    int64_t Number = next(), SubReg = next(), Flags = next();
    return MachineOperand::CreateReg(Number < 0 ? Numbers.Regs[~Number] : Register(Number), Flags & Def,
                                     Flags & Implicit, Flags & Killed, Flags & Dead, Flags & Undef,
                                     Flags & EarlyClobber, SubReg, false, Flags & Internal);
  }

  MachineOperand &existingOperand() {
    MachineInstr *MI = Numbers.Instrs[next()];
    return MI->getOperand(next());
  }

  void setRegister() {
    MachineOperand &Old = existingOperand(), New = registerOperand();
    Old.setReg(New.getReg());
    Old.setSubReg(New.getSubReg());
    Old.setIsUndef(New.isUndef());
    Old.isDef() ? Old.setIsDead(New.isDead()) : Old.setIsKill(New.isKill());
  }

  MachineOperand operand() {
    switch (next()) {
    case RegisterOperand:
      return registerOperand();
    case ImmediateOperand:
      return MachineOperand::CreateImm(next());
    }
    return existingOperand();
  }

  MachineMemOperand *access() {
    int64_t Number = next(), Offset = next(), Bits = next(), Alignment = next();
    if (Number < 0)
      return MF.getMachineMemOperand(MachinePointerInfo(0u, Offset),
                                     MachineMemOperand::MOLoad | MachineMemOperand::MODereferenceable |
                                         MachineMemOperand::MOInvariant,
                                     LLT::scalar(Bits), Align(Alignment));
    MachineMemOperand *Whole = Numbers.Accesses[Number];
    return Bits == 0 ? Whole : MF.getMachineMemOperand(Whole, Offset, LLT::scalar(Bits));
  }

  void insert() {
    MachineBasicBlock &Block = *Numbers.Blocks[next()];
    int64_t Before = next();
    MachineInstr &Origin = *Numbers.Instrs[next()];
    MachineInstr *MI = MF.CreateMachineInstr(MF.getSubtarget().getInstrInfo()->get(next()), Origin.getDebugLoc(), true);
    MI->setPCSections(MF, Origin.getPCSections());
    int64_t Flags = next();
    for (auto [Bit, Flag] : enumerate(InstrFlags))
      if (Flags >> Bit & 1)
        MI->setFlag(Flag.first);
    for (int64_t Count = next(); Count > 0; Count--)
      MI->addOperand(MF, operand());
    for (int64_t Count = next(); Count > 0; Count--) {
      int64_t Result = next(), Source = next();
      if (!MI->getOperand(Source).isTied())
        MI->tieOperands(Result, Source);
    }
    for (int64_t Count = next(); Count > 0; Count--)
      MI->addMemOperand(MF, access());
    Block.insert(Before < 0 ? Block.instr_end() : Numbers.Instrs[Before]->getIterator(), MI);
  }
};

} // namespace rwc
